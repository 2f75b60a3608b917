export { lastPart, nearestNames, type Recipient } from './address-book.js';
export * from './addresses.js';
export * from './recipients.js';
export * from './recipients.module.js';
export * from './remarks.js';
