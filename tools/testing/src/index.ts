export { snapshotOf, startEmbeddingStub, startHttpStub, startQdrantStandIn } from '#tools/stack';
export * from './builders.js';
export * from './chat-stub.js';
export * from './decider-spec.js';
export * from './event-log.js';
export * from './linked-code.js';
export * from './oidc-issuer.js';
export * from './platform.js';
export * from './repository.js';
