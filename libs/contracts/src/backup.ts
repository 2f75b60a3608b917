export interface RestoredKey {
  key_id: string;
  name: string;
  role: string;
  agents: string[];
  projects: string[];
  expires_at: string | null;
}

/** What `POST /v1/restores/<id>` answers. */
export interface Restored {
  workspace: string;
  events: number;
  objects: number;
  /** How many are in `keys_restored`. */
  keys: number;
  /** The backup's keys that work again. There are none unless the restore was asked for with `keys=true`. */
  keys_restored: RestoredKey[];
  keys_left_out: RestoredKey[];
  /** When the backup's newest part was made. */
  as_of: string;
  notice?: string;
}
