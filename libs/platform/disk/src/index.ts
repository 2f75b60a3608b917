export * from './flush.js';
export * from './out-of-room.js';
