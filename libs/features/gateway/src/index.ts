export * from './front.js';
export * from './gateway.module.js';
