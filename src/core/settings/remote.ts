import * as z from 'zod';
import { number, oneOf, toggle } from './types.js';

/** What git refuses in a branch's name, and a leading dash. */
const NOT_A_BRANCH = /^[-/]|[\s\p{Cc}~^:?*[\\]|\.\.|@\{|\/\/|(?:^|\/)\.|\.lock(?:\/|$)|[./]$/u;

export const remoteSettings = {
  /** A URL, or the name of one of the clone's remotes. It is not checked here, where an error would print its token. */
  remote: z.string().trim().optional(),
  branch: z
    .string()
    .refine((name) => !NOT_A_BRANCH.test(name), 'Give the name of a git branch, such as main.')
    .default('main'),
  land: oneOf(['push', 'pull-request'] as const).default('push'),
  autoMerge: toggle,
  /** How often the swarm as a whole lists the open pull requests. */
  githubPollSeconds: number(0, 86_400, 'a number of seconds').default(30),
  /** GitHub asks for a second between requests that change something. */
  githubPauseSeconds: number(0, 60, 'a number of seconds').default(1),
};
