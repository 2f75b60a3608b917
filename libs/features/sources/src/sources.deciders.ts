import {
  type DomainEvent,
  fileErasureStream,
  MindError,
  projectStream,
  type ViewData,
  viewStream,
} from '#contracts';
import { Catalogue, type Project } from '#platform/code-store';
import type { Decider } from '#platform/event-log';

type Settings = Pick<Project, 'default_branch' | 'git_url' | 'contact'>;

const UNSET: Settings = { default_branch: null, git_url: null, contact: null };

const catalogued = {
  initial: (): Catalogue => new Catalogue(),
  evolve: (catalogue: Catalogue, event: DomainEvent): Catalogue => catalogue.evolve(event),
};

function envelopeOf(
  project: string,
  stream: string,
): Pick<DomainEvent, 'stream' | 'audience' | 'project' | 'subjects'> {
  return { stream, audience: 'workspace', project, subjects: [] };
}

function configured(project: string, { default_branch, git_url, contact }: Settings): DomainEvent {
  return {
    type: 'project.configured',
    data: { default_branch },
    text: { git_url, contact },
    ...envelopeOf(project, projectStream(project)),
  };
}

export interface ConfigureProject {
  project: string;
  /** Those that are left out stay as they are. */
  settings: Partial<Settings>;
  byAdmin: boolean;
}

export const configureProject: Decider<Catalogue, ConfigureProject, { created: boolean }> = {
  ...catalogued,
  reads: ({ project }) => ({ streams: [projectStream(project)] }),
  decide(catalogue, { project, settings, byAdmin }) {
    const known = catalogue.projects.get(project);
    const before = known ?? UNSET;
    const {
      default_branch = before.default_branch,
      git_url = before.git_url,
      contact = before.contact,
    } = settings;
    if (
      known &&
      default_branch === before.default_branch &&
      git_url === before.git_url &&
      contact === before.contact
    )
      return { events: [], result: { created: false } };
    if (!byAdmin && (known || git_url))
      return new MindError(
        'forbidden',
        `${known ? `Changing the settings of ${project}` : 'A git_url'} needs the role admin.`,
        { hint: 'Ask an admin of this workspace.' },
      );
    return {
      events: [configured(project, { default_branch, git_url, contact })],
      result: { created: !known },
    };
  },
};

export interface UpdateView {
  project: string;
  view: ViewData;
  /** What the view held when the change was worked out. Null if it did not exist. */
  expectedTree: string | null;
}

export type ViewUpdated = Pick<ViewData, 'tree' | 'previous_tree' | 'files' | 'files_changed'>;

export const updateView: Decider<Catalogue, UpdateView, ViewUpdated> = {
  ...catalogued,
  reads: ({ project, view }) => ({ streams: [projectStream(project), viewStream(project, view.view)] }),
  decide(catalogue, { project, view, expectedTree }) {
    const known = catalogue.projects.get(project);
    const current = known?.views.get(view.view);
    if (known?.git_url && !view.pulled && (view.checkout === null || current?.pulled))
      return new MindError(
        'conflict',
        `${view.view} follows the git_url of ${project}, so no push may change it.`,
        { hint: "Push to your checkout's own view." },
      );
    if ((current?.tree ?? null) !== expectedTree) return changedMeanwhile(view.view);

    const events: DomainEvent[] = [];
    const default_branch = known?.default_branch ?? (view.checkout === null ? view.branch : null);
    if (known?.default_branch !== default_branch)
      events.push(configured(project, { ...(known ?? UNSET), default_branch }));
    if (
      (['tree', 'commit', 'base_tree', 'commit_tree', 'pulled'] as const).some(
        (field) => current?.[field] !== view[field],
      )
    )
      events.push({
        type: 'view.updated',
        data: view,
        text: null,
        ...envelopeOf(project, viewStream(project, view.view)),
      });
    const { tree, previous_tree, files, files_changed } = view;
    return { events, result: { tree, previous_tree, files, files_changed } };
  },
};

export function changedMeanwhile(view: string): MindError {
  return new MindError(
    'conflict',
    `${view} was changed by another ingest meanwhile. This one changed nothing.`,
    {
      hint: 'Push again.',
      details: { push_again: true },
    },
  );
}

export interface ExpireView {
  project: string;
  view: string;
  /** What it held when it was found idle. */
  tree: string;
}

export const expireView: Decider<Catalogue, ExpireView, { expired: boolean }> = {
  ...catalogued,
  reads: ({ project, view }) => ({ streams: [projectStream(project), viewStream(project, view)] }),
  decide(catalogue, { project, view, tree }) {
    const known = catalogue.projects.get(project);
    if (known?.views.get(view)?.tree !== tree || known.default_branch === view)
      return { events: [], result: { expired: false } };
    return {
      events: [
        {
          type: 'view.expired',
          data: { view },
          text: null,
          ...envelopeOf(project, viewStream(project, view)),
        },
      ],
      result: { expired: true },
    };
  },
};

export interface EraseFile {
  project: string;
  paths: string[];
  hashes: string[];
  reason: string | null;
}

/** The contents are in the code store, so the log only records that they are gone. */
export const eraseFile: Decider<Catalogue, EraseFile, object> = {
  ...catalogued,
  reads: ({ project }) => ({ streams: [fileErasureStream(project)] }),
  decide: (_, { project, paths, hashes, reason }) => ({
    events: [
      {
        type: 'file.erased',
        data: { paths, hashes },
        text: { reason },
        ...envelopeOf(project, fileErasureStream(project)),
        // A hash lets a guess at a short text be confirmed.
        audience: 'admins',
      },
    ],
    result: {},
  }),
};
