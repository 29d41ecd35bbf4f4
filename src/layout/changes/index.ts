export { applyChanges, type Applied } from './apply.js';
export { formatPatch } from './patch.js';
