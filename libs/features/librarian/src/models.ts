import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { type JudgeKind, messageOf } from '#contracts';
import { Bus } from '#platform/bus';
import { CONFIG, type Config } from '#platform/config';
import {
  type ChatModel,
  chooseChatModels,
  chooseEntailmentModel,
  type EntailmentModel,
} from '#platform/models';

/** The operator's models. Only this service holds their credentials. */
@Injectable()
export class Models implements OnModuleDestroy {
  readonly main?: ChatModel;
  readonly quick?: ChatModel;
  readonly entailment?: EntailmentModel;
  private closed?: Promise<unknown>;

  constructor(@Inject(CONFIG) config: Config, bus: Bus) {
    ({ main: this.main, quick: this.quick } = chooseChatModels(config, process.env) ?? {});
    this.entailment = chooseEntailmentModel(config, process.env);
    // At once: a model may take minutes over an answer, and another worker can ask again.
    bus.leaving.signal.addEventListener('abort', () => void this.onModuleDestroy());
  }

  /** The best judge of pairs that a run may use. */
  judgeFor({ withoutModels }: { withoutModels?: boolean }): JudgeKind {
    if (withoutModels) return 'rules';
    return this.main ? 'chat' : this.entailment ? 'entailment' : 'rules';
  }

  /** What is wrong with the chat server or the names of its models, if anything. */
  check(): Promise<string | undefined> {
    const { main, quick } = this;
    const other = quick?.name === main?.name ? undefined : quick;
    return Promise.all([main?.check(), other?.check()]).then(() => undefined, messageOf);
  }

  onModuleDestroy(): Promise<unknown> {
    return (this.closed ??= Promise.all([this.main?.close(), this.entailment?.close()]));
  }
}
