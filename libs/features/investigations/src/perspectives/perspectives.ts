import { Injectable } from '@nestjs/common';
import { type Head, MindError } from '#contracts';
import { Graphs, type OpenView } from '#features/code-graph';
import { LogReader } from '#platform/event-log';
import { isReached, type ProjectCall } from '../reach.js';
import { noSuchPerspective, type Perspective, streams, Walks } from './perspective.deciders.js';

/** Reads perspectives straight from the log, whose events restate them. */
@Injectable()
export class Perspectives {
  constructor(
    private readonly reader: LogReader,
    private readonly graphs: Graphs,
  ) {}

  /** Whoever's it is, open or closed. */
  async find(call: ProjectCall, id: string): Promise<Perspective | undefined> {
    const walk = (await this.fold(call, [streams.perspective(id)], call.head)).byId.get(id);
    return walk && isReached(call, walk) ? walk : undefined;
  }

  async any(call: ProjectCall, id: string): Promise<Perspective> {
    const walk = await this.find(call, id);
    if (!walk) throw noSuchPerspective();
    return walk;
  }

  async own(call: ProjectCall, id: string): Promise<Perspective> {
    const walk = await this.any(call, id);
    if (walk.owner !== call.caller.agent || walk.isClosed) throw noSuchPerspective();
    return walk;
  }

  /** The caller's, last moved first. */
  async open(call: ProjectCall): Promise<Perspective[]> {
    const { open } = await this.fold(call, [streams.list(call.caller.agent)], call.head);
    return [...(await this.fold(call, open.map(streams.perspective), call.head)).byId.values()].reverse();
  }

  /** The view that it began in. It outlives that view, and then goes on in the default branch. */
  viewOf(call: ProjectCall, { project, view }: Perspective): Promise<OpenView> {
    const { caller, head } = call;
    return this.graphs.open({ caller, head, args: { project, branch: view } }).catch((error: unknown) => {
      if (!(error instanceof MindError && error.code === 'not_found')) throw error;
      return this.graphs.open({ caller, head, args: { project } });
    });
  }

  private async fold({ caller }: ProjectCall, names: string[], head: Head): Promise<Walks> {
    const events = await this.reader.latestOf(caller.workspace, names, head.position);
    return events
      .sort((a, b) => a.position - b.position)
      .reduce((walks, event) => walks.evolve(event), new Walks());
  }
}
