export * from './access.module.js';
export * from './authenticator.js';
export * from './first-keys.js';
export * from './identity.js';
export * from './keyrings.js';
export * from './machines/short-names.js';
