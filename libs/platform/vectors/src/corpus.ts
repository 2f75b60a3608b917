export interface CorpusDocument {
  id: string;
  /** The log position of its latest change. */
  position: number;
  labels: string[];
  /** None if it was removed. Asked for only when its turn comes, since splitting a long text is work. */
  sections(): string[];
}

export interface Corpus {
  name: string;
  workspaces(): string[];
  /** In order of position. */
  changedSince(workspace: string, position: number, limit: number): Promise<CorpusDocument[]>;
  countSince(workspace: string, position: number): Promise<number>;
  /** The database has restarted or failed over, and may have lost its latest rows. */
  onNewServer?(): void;
  /** Called every few seconds, for a corpus whose erased documents do not show in `changedSince`. */
  finishErasures?(): Promise<void>;
}
