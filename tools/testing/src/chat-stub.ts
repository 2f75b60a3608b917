import { startHttpStub } from '#tools/stack';

/** A reply of the chat API with this content. */
export function completion(content, finish_reason = 'stop') {
  const message = {
    role: 'assistant',
    content: typeof content === 'string' ? content : JSON.stringify(content),
  };
  return { body: { choices: [{ index: 0, finish_reason, message }] } };
}

/**
 * A stand-in for a chat server. Set `model.reply(kind, material)`; the kind is the name of the answer's schema.
 * `model.list` is its reply to a request for its models, which `requests` leaves out.
 */
export async function startChatStub() {
  const model = { reply: () => ({ status: 500 }), list: { body: { data: [{ id: 'stub' }] } } };
  const requests = [];
  const stub = await startHttpStub((request) => {
    if (request.method === 'GET') return model.list;
    requests.push(request);
    const { response_format, messages } = request.body;
    return model.reply(response_format?.json_schema.name, JSON.parse(messages.at(-1).content));
  });
  const settings = {
    MIND_LIBRARIAN: 'openai',
    MIND_LIBRARIAN_URL: `${stub.url}/v1`,
    MIND_LIBRARIAN_MODEL: 'stub',
  };
  return { ...stub, requests, model, settings };
}
