import { Injectable } from '@nestjs/common';
import {
  type Call,
  erase,
  type ERASERS,
  investigationsErase,
  memoryErase,
  reasoningErase,
  type ResultOf,
  sourcesErase,
  threadsErase,
} from '#contracts';
import { Handles, OperationClient } from '#platform/bus';

type Eraser = (typeof ERASERS)[number];

const OWNERS: [id: RegExp, eraser: Eraser][] = [
  [/^file::/, sourcesErase],
  [/^(msg|th)_/, threadsErase],
  [/^(node|edge)_/, reasoningErase],
  [/^(trail|lock)_/, investigationsErase],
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
