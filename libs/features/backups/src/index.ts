export * from './backups.module.js';
export { openHealed } from './solo/healing.js';
