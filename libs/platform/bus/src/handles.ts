import type { Call, Operation, ResultOf } from '#contracts';

export const HANDLED_OPERATION = Symbol('handled operation');

/** Marks a provider's method as an operation's handler. The compiler checks it against the declaration. */
export function Handles<Op extends Operation>(operation: Op) {
  return <Method extends (call: Call<Op>, ...more: never[]) => Promise<ResultOf<Op>>>(
    prototype: object,
    name: string,
    _method: TypedPropertyDescriptor<Method>,
  ): void => {
    Reflect.defineMetadata(HANDLED_OPERATION, operation, prototype, name);
  };
}
