import { Injectable } from '@nestjs/common';
import {
  type Call,
  erase,
  type ERASERS,
  investigationsErase,
  learningErase,
  memoryErase,
  reasoningErase,
  type ResultOf,
  sourcesErase,
  threadsErase,
} from '#contracts';
import { Handles, OperationClient } from '#platform/bus';
import { TaskErasure } from './task-erasure.js';

type Eraser = (typeof ERASERS)[number];

/** Whole ids only, since the name of an agent, which stands for its card, may begin like one. */
const OWNERS: [id: RegExp, eraser: Eraser][] = [
  [/^file::/, sourcesErase],
  [/^(msg|th)_[0-9a-f]{16}$/, threadsErase],
  [/^(node|edge)_[0-9a-f]{16}$/, reasoningErase],
  [/^(trail|lock|persp)_[0-9a-f]{16}$/, investigationsErase],
  [/^lesson_[0-9a-f]{16}$/, learningErase],
];

const OF_MEMORY = /^(ent|ses|prop)_/;

@Injectable()
export class EraseHandler {
  constructor(
    private readonly services: OperationClient,
    private readonly tasks: TaskErasure,
  ) {}

  @Handles(erase)
  async erase(call: Call<typeof erase>): Promise<ResultOf<typeof erase>> {
    const [, eraser = memoryErase] = OWNERS.find(([id]) => id.test(call.args.id)) ?? [];
    const mayBeAgent = eraser === memoryErase && !OF_MEMORY.test(call.args.id);
    const ofTask = mayBeAgent ? await this.tasks.erase(call) : undefined;
    return ofTask ?? this.services.call(eraser, { ...call });
  }
}
