import type { Operation } from '../operation.js';
import { eventsList, health, keyCreate, keyList, keyRevoke, workspaceCreate } from './access.js';
import {
  activate,
  codeRead,
  drift,
  entriesCiting,
  graphStatus,
  graphSummary,
  impact,
  learn,
  warmup,
} from './code.js';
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
import {
  ingest,
  ingestCommit,
  ingestPlan,
  ingestStatus,
  ingestUpload,
  projectAdd,
  projectList,
  projectPull,
  viewList,
} from './sources.js';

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
  activate,
  impact,
  codeRead,
  learn,
  warmup,
  drift,
  ingest,
  ingestPlan,
  ingestUpload,
  ingestCommit,
  projectAdd,
  projectList,
  projectPull,
  viewList,
  health,

  eventsList,
  workspaceCreate,
  keyCreate,
  keyList,
  keyRevoke,
] as const satisfies readonly Operation[];

export const INTERNAL_OPERATIONS: readonly Operation[] = [
  memoryStatus,
  entriesCiting,
  ingestStatus,
  graphStatus,
  graphSummary,
];

export type OperationName = (typeof OPERATIONS)[number]['name'];
export type OperationNamed<Name extends OperationName> = Extract<(typeof OPERATIONS)[number], { name: Name }>;
