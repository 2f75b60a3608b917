export * from './blanking.js';
export { type Finding, findSecret, refuseSecrets, refuseSecretsPaced } from './scanner.js';
