import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { scratch, writeFiles } from './scratch.js';

const who = { NAME: 'Outsider', EMAIL: 'outsider@example.org' };
const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) =>
  Object.entries(who).map(([key, value]) => [`GIT_${role}_${key}`, value]),
);
export const gitEnv = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...Object.fromEntries(identity) };

export const git = (cwd, ...args) => execaSync('git', args, { cwd, env: gitEnv, extendEnv: false }).stdout;

/** A bare repository `owner/queue.git` that refuses force, with a folder's files on `main`. That folder stays an outsider's clone. */
export function gitRemote(seed) {
  const path = join(scratch(), 'owner/queue.git');
  mkdirSync(path, { recursive: true });
  git(path, 'init', '-q', '--bare', '--template=', '-b', 'main');
  git(path, 'config', 'receive.denyNonFastForwards', 'true');
  git(seed, 'init', '-q', '--template=', '-b', 'main');
  git(seed, 'add', '-A');
  git(seed, 'commit', '-qm', 'Seed');
  git(seed, 'push', '-q', path, 'main');
  const branches = () => git(path, 'for-each-ref', '--format=%(refname:short)', 'refs/heads').split('\n');
  const paths = (branch = 'main') => git(path, 'ls-tree', '-r', '--name-only', branch).split('\n').filter(Boolean);
  const read = (file, branch = 'main') => git(path, 'show', `${branch}:${file}`);
  return {
    path,
    branches,
    paths,
    read,
    files: (folder, branch = 'main') =>
      Object.fromEntries(
        paths(branch).flatMap((file) => (file.startsWith(folder) ? [[file, read(file, branch)]] : [])),
      ),
    tip: (branch = 'main') => git(path, 'rev-parse', branch),
    log: (branch = 'main') => git(path, 'log', '--format=%s', branch).split('\n'),
    clone() {
      const root = join(scratch(), 'mon clone');
      git(path, 'clone', '-q', '--template=', path, root);
      return root;
    },
    /** An outsider's commit. A file that is `null` is removed, and a new branch starts empty. */
    commit(files, branch = 'main') {
      if (branches().includes(branch)) {
        git(seed, 'fetch', '-q', path, branch);
        git(seed, 'checkout', '-q', '--detach', 'FETCH_HEAD');
      } else git(seed, 'switch', '-q', '--orphan', `new-${branches().length}`);
      for (const [file, text] of Object.entries(files)) {
        if (text === null) rmSync(join(seed, file));
        else writeFiles(seed, { [file]: text });
      }
      git(seed, 'add', '-A');
      git(seed, 'commit', '-q', '--allow-empty', '-m', 'From outside');
      git(seed, 'push', '-q', path, `HEAD:refs/heads/${branch}`);
    },
    /** A shell script that each push runs first, and that refuses it by failing. */
    onPush(script) {
      mkdirSync(join(path, 'hooks'), { recursive: true });
      writeFileSync(join(path, 'hooks/pre-receive'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    },
  };
}
