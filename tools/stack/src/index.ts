export * from './child.js';
export * from './fleet.js';
export * from './servers.js';
