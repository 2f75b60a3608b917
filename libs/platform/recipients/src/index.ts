export * from './recipients.js';
