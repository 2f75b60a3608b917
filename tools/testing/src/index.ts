export * from './builders.js';
export * from './decider-spec.js';
export * from './embedding-stub.js';
export * from './http-stub.js';
export * from './linked-code.js';
export * from './platform.js';
export * from './qdrant-stand-in.js';
export * from './repository.js';
