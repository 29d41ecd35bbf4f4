// Run by the build. A worker that is handed its workflows as one file starts about two seconds sooner.
import { chmod, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

const { code } = await bundleWorkflowCode({
  workflowsPath: fileURLToPath(new URL('workflows/index.js', import.meta.url)),
  logger: new DefaultLogger('WARN'),
});
await writeFile(new URL('workflow-bundle.js', import.meta.url), code);
// The compiler writes it as a plain file.
await chmod(new URL('cli/main.js', import.meta.url), 0o755);
