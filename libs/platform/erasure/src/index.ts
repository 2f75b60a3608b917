export * from './erasure.js';
export * from './erasure.module.js';
export * from './every-event.js';
