import type { Operation } from '../operation.js';
import { eventsList, health, keyCreate, keyList, keyRevoke, workspaceCreate } from './access.js';
import {
  memAdd,
  memBatchAdd,
  memList,
  memoryStatus,
  memRead,
  memReindex,
  memSearch,
  memStats,
  memUpdate,
} from './memory.js';

/** Every public operation, in the order that clients see them. */
export const OPERATIONS = [
  memSearch,
  memAdd,
  memRead,
  memBatchAdd,
  memUpdate,
  memList,
  memStats,
  memReindex,
  health,
  eventsList,
  workspaceCreate,
  keyCreate,
  keyList,
  keyRevoke,
] as const satisfies readonly Operation[];

export const INTERNAL_OPERATIONS: readonly Operation[] = [memoryStatus];

export type OperationName = (typeof OPERATIONS)[number]['name'];
export type OperationNamed<Name extends OperationName> = Extract<(typeof OPERATIONS)[number], { name: Name }>;
