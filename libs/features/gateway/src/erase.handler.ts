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

type Eraser = (typeof ERASERS)[number];

/** Whole ids only, since the name of an agent, which stands for its card, may begin like one. */
const OWNERS: [id: RegExp, eraser: Eraser][] = [
  [/^file::/, sourcesErase],
  [/^(msg|th)_[0-9a-f]{16}$/, threadsErase],
  [/^(node|edge)_[0-9a-f]{16}$/, reasoningErase],
  [/^(trail|lock|persp)_[0-9a-f]{16}$/, investigationsErase],
  [/^lesson_[0-9a-f]{16}$/, learningErase],
];

@Injectable()
export class EraseHandler {
  constructor(private readonly services: OperationClient) {}

  @Handles(erase)
  erase(call: Call<typeof erase>): Promise<ResultOf<typeof erase>> {
    const [, eraser = memoryErase] = OWNERS.find(([id]) => id.test(call.args.id)) ?? [];
    return this.services.call(eraser, { ...call });
  }
}
