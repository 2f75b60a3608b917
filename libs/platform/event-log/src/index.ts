export * from './decider.js';
export * from './event-log.js';
export * from './follower.js';
export * from './log-reader.js';
export * from './log-watcher.js';
export * from './projector.js';
export * from './latest-events.js';
export * from './workspace-settings.js';
