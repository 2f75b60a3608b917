import { z } from 'zod';
import { Home } from '#platform/config';

const FILE = 'backed-up.json';
const endsSchema = z.array(z.tuple([z.string(), z.int()]));

/** The last position of each workspace's log. */
export type Ends = Map<string, number>;

/**
 * A note that the backups hold every acknowledged write. It is there only while solo is stopped. Without it, or the
 * database's word on where each log ends, a backup might lack a revocation or an erasure.
 */
export class Seal {
  private readonly folder: Home;

  constructor(home: string) {
    this.folder = new Home(home);
  }

  /** A damaged one counts as none. */
  read(): Ends | undefined {
    try {
      return new Map(endsSchema.parse(JSON.parse(this.folder.read(FILE) ?? '')));
    } catch {
      return undefined;
    }
  }

  write(ends: Ends): void {
    this.folder.write(FILE, JSON.stringify([...ends]));
  }

  break(): void {
    this.folder.remove(FILE);
  }
}
