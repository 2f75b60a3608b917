export * from './checkout.js';
export * from './content.js';
export * from './git.js';
export * from './pusher.js';
export * from './watcher.js';
export * from './roots.js';
export * from './left-out.js';
export * from './name-filter.js';
