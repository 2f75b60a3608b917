/** Ids only. What there is to do follows from the log, so a lost job costs time and never data. */
export type JobData = Record<string, string>;

export interface JobKind {
  /** Letters and dashes. */
  name: string;
  /** It must be safe to run twice. A failure is logged, and the job is not tried again. */
  run: (data: JobData) => Promise<void>;
  /** On each replica. Default 1. */
  concurrency?: number;
  /** Run it with no data this often, on one replica at a time. */
  everyMs?: number;
}

/** Background work that the replicas of a service share. */
export abstract class Jobs {
  abstract serve(kind: JobKind): void;
  /** A job that is the same as a waiting one is not added, and the same as a running one runs after it. */
  abstract add(name: string, data: JobData, delayMs?: number): Promise<void>;
  /** Why jobs cannot run at the moment, if they cannot. */
  abstract problem(): string | undefined;
  /** For `health`: looks now, and also tells why jobs that do run may be lost. */
  abstract check(): Promise<string | undefined>;
  /** How many jobs of each kind are due or running. */
  abstract depths(): Promise<[name: string, depth: number][]>;
  /** Waits for the running jobs. */
  abstract close(): Promise<void>;
}
