import { Injectable } from '@nestjs/common';
import type { Head } from '#contracts';
import type { Shelf } from '#platform/code-store';
import { Database } from '#platform/database';
import { Follower, readBatch, targetOf } from '#platform/event-log';
import { Lessons } from './lessons.js';

const TOPICS = ['learning'] as const;

interface Loaded {
  projects: Map<string, Lessons>;
  follower: Follower;
}

function lessonsIn({ projects }: Pick<Loaded, 'projects'>, project: string): Lessons {
  const lessons = projects.get(project) ?? new Lessons();
  projects.set(project, lessons);
  return lessons;
}

/** Each project's lessons, folded from the log in memory. */
@Injectable()
export class Learnings {
  private readonly loaded = new Map<string, Loaded>();

  constructor(private readonly database: Database) {}

  async at({ workspace, project }: Shelf, head: Head): Promise<Lessons> {
    return lessonsIn(await this.reach(workspace, head), project);
  }

  async reach(workspace: string, head: Head): Promise<Loaded> {
    const loaded = this.loaded.get(workspace) ?? this.begin(workspace);
    await loaded.follower.reach(targetOf(head, TOPICS));
    return loaded;
  }

  private begin(workspace: string): Loaded {
    const projects = new Map<string, Lessons>();
    const follower = new Follower('record of feedback', async (after) => {
      const events = await readBatch(this.database, workspace, TOPICS, after);
      for (const event of events) lessonsIn({ projects }, event.project ?? '').evolve(event);
      return events.at(-1)?.position ?? after;
    });
    this.loaded.set(workspace, { projects, follower });
    return { projects, follower };
  }
}
