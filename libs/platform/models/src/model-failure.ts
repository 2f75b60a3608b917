/** Why a model gave no usable answer. The message holds nothing that was sent, and no prose that came back. */
export class ModelFailure extends Error {
  constructor(
    message: string,
    readonly about: {
      /** Asking again may help. */
      isPassing: boolean;
      status?: number;
      /** How long the server asked to be left alone. */
      waitMs?: number;
      /** The fields of the request that the server's refusal mentions. */
      fields?: string[];
    },
  ) {
    super(message);
  }
}

export const QUOTA_SPENT = 'insufficient_quota';
export const PROMPT_CUT = 'the chat server cut the prompt';
export const ENTAILMENT_FAILED = 'the entailment model failed';

/** Whether a failure's message tells of a fault in a model's set-up that only real work brings out. */
export function needsOperator(message: string): boolean {
  return [QUOTA_SPENT, PROMPT_CUT, ENTAILMENT_FAILED, 'lms load'].some((sign) => message.includes(sign));
}
