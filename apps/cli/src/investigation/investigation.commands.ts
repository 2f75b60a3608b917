import type { Command } from 'commander';
import {
  lockBreak,
  lockCreate,
  lockDiff,
  lockList,
  lockRebase,
  lockRelease,
  lockRenew,
  lockWatch,
  perspectiveBack,
  perspectiveBranch,
  perspectiveClose,
  perspectiveCompare,
  perspectiveFollow,
  perspectiveList,
  perspectiveRoutes,
  perspectiveStart,
  trailList,
  trailMerge,
  trailRead,
  trailRemove,
  trailResume,
  trailSave,
} from '#contracts';
import { asks } from '../code/code-command.js';
import { positional } from '../operation-command.js';
import { counted } from '../terminal/counted.js';
import { listing, rows, section } from '../terminal/output.js';
import { lockRow, showDiff, showLock, showMerge, showOutlook, showTrail } from './investigation-output.js';

function addLockCommands(lock: Command): void {
  const id = positional('lock_id');
  asks(lock.command('create [nodes...]'), lockCreate, { ...positional('root_nodes'), show: showLock });
  asks(lock.command('list'), lockList, {
    show: (page) => listing(rows(page.locks.map(lockRow)), page, 'No lock is held.'),
  });
  asks(lock.command('diff [id]'), lockDiff, { ...id, show: showDiff });
  asks(lock.command('watch [id]'), lockWatch, {
    ...id,
    show: ({ lock_id, strategy }) => `${lock_id}: ${strategy}`,
  });
  asks(lock.command('rebase [id]'), lockRebase, { ...id, show: showLock });
  asks(lock.command('renew [id]'), lockRenew, { ...id, show: showLock });
  asks(lock.command('release [id]'), lockRelease, {
    ...id,
    show: ({ lock_id, released }) => (released ? `Released ${lock_id}` : `${lock_id} had ended already.`),
  });
  asks(lock.command('break <id>'), lockBreak, {
    ...id,
    show: ({ lock_id, holder, broken }) =>
      broken ? `Broke ${lock_id}, and told ${holder}` : `${lock_id} had ended already.`,
  });
}

function addTrailCommands(trail: Command): void {
  const id = positional('trail_id');
  asks(trail.command('save <label>'), trailSave, {
    ...positional('label'),
    show: ({ trail_id, nodes_captured }) => `Saved ${trail_id} with ${counted(nodes_captured, 'node')}`,
  });
  asks(trail.command('list'), trailList, {
    show: (page) =>
      listing(
        rows(
          page.trails.map((each) => [each.trail_id, each.agent_id, each.created_at.slice(0, 10), each.label]),
        ),
        page,
        'No trails.',
      ),
  });
  asks(trail.command('read <id>'), trailRead, { ...id, show: showTrail });
  asks(trail.command('resume <id>'), trailResume, { ...id, show: showTrail });
  asks(trail.command('merge <ids...>'), trailMerge, { ...positional('trail_ids'), show: showMerge });
  asks(trail.command('remove <id>'), trailRemove, { ...id, show: ({ trail_id }) => `Removed ${trail_id}` });
}

function addPerspectiveCommands(walk: Command): void {
  const moving = { ...positional('perspective_id'), show: showOutlook };
  asks(walk.command('start <query>'), perspectiveStart, { ...positional('query'), show: showOutlook });
  asks(walk.command('routes <id>'), perspectiveRoutes, moving);
  asks(walk.command('follow <id> <route> <version>'), perspectiveFollow, {
    ...positional('perspective_id', 'route_id', 'route_set_version'),
    show: showOutlook,
  });
  asks(walk.command('back <id>'), perspectiveBack, moving);
  asks(walk.command('branch <id>'), perspectiveBranch, moving);
  asks(walk.command('list'), perspectiveList, {
    show: (page) =>
      listing(
        rows(page.perspectives.map(({ perspective_id, focus, query }) => [perspective_id, focus, query])),
        page,
        'None is open.',
      ),
  });
  asks(walk.command('compare <a> <b>'), perspectiveCompare, {
    ...positional('perspective_id_a', 'perspective_id_b'),
    show: ({ shared_nodes, unique_to_a, unique_to_b, dimension_deltas }) =>
      [
        ...section('Shared', shared_nodes),
        ...section('Only in the first', unique_to_a),
        ...section('Only in the second', unique_to_b),
        ...section(
          'Distance',
          Object.entries(dimension_deltas).map(([name, delta]) => `${delta.toFixed(2)}  ${name}`),
        ),
      ].join('\n\n'),
  });
  asks(walk.command('close <id>'), perspectiveClose, {
    ...moving,
    show: ({ perspective_id }) => `Closed ${perspective_id}`,
  });
}

export function addInvestigationCommands(program: Command): void {
  addLockCommands(
    program
      .command('lock')
      .description('Claim files, folders, globs, symbols or a task, and see who else has.'),
  );
  addTrailCommands(program.command('trail').description('Save, hand over and resume investigations.'));
  addPerspectiveCommands(program.command('perspective').description('Walk the code graph.'));
}
