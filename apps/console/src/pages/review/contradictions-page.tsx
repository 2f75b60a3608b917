import type { ReactNode } from 'react';
import { useCall } from '../../api/queries.js';
import { useUrl } from '../../shell/url.js';
import { Agent } from '../../ui/agent.js';
import { EntryLink } from '../../ui/links.js';
import { Markdown } from '../../ui/markdown.js';
import { Card } from '../../ui/page.js';
import { Pager, useCursor } from '../../ui/pager.js';
import { Empty, Loaded } from '../../ui/states.js';
import { Time } from '../../ui/time.js';
import { Dismiss, Retire } from '../entry/actions.js';
import { bodyOf } from '../entry/entry.js';
import { LibrarianNotes } from '../entry/findings.js';
import { Queue, QUEUE_PAGE, RoleNotice } from './queue.js';

export function ContradictionsPage(): ReactNode {
  const list = useCall('contradiction_list', {
    project: useUrl().scope.project,
    cursor: useCursor(),
    limit: QUEUE_PAGE,
  });
  return (
    <Queue>
      <RoleNotice operation="contradiction_dismiss" doing="Dismissing a contradiction" />
      <Loaded query={list}>
        {({ contradictions, next_cursor }) => (
          <>
            {contradictions.length === 0 && (
              <Empty icon="review" title="No contradiction is known">
                The librarian looks for them on each of its runs.
              </Empty>
            )}
            {contradictions.map(
              ({ entries: [one, other], judge, at }) =>
                one &&
                other && (
                  <Card
                    key={`${one.id} ${other.id}`}
                    title="These may not both be true"
                    aside={
                      <span>
                        Judged by {judge}, <Time at={at} />
                      </span>
                    }
                  >
                    <div className="halves">
                      <Side id={one.id} />
                      <Side id={other.id} />
                    </div>
                    <footer className="by-first-line">
                      <div className="grow">
                        <LibrarianNotes id={one.id} aboutPairWith={other.id} />
                      </div>
                      <Dismiss id={one.id} otherId={other.id} />
                    </footer>
                  </Card>
                ),
            )}
            <Pager next={next_cursor} />
          </>
        )}
      </Loaded>
    </Queue>
  );
}

function Side({ id }: { id: string }): ReactNode {
  const { branch } = useUrl().scope;
  const read = useCall('mem_read', { id, branch, whole: true });
  return (
    <div className="body">
      <Loaded query={read}>
        {(entry) => (
          <>
            <h3>
              <EntryLink id={id}>{entry.title}</EntryLink>
            </h3>
            <div className="excerpt" tabIndex={0} role="group" aria-label="Text">
              <Markdown text={bodyOf(entry)} />
            </div>
            <div className="row">
              <p className="meta grow">
                <Agent name={entry.updated_by} />
                <Time at={entry.updated_at} />
              </p>
              <Retire entry={entry} />
            </div>
          </>
        )}
      </Loaded>
    </div>
  );
}
