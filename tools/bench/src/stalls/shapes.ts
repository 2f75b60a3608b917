import { CLASS_SHAPES } from './classes.js';
import { INTERFACE_SHAPES } from './interfaces.js';
import { RECORD_SHAPES } from './records.js';
import { REEXPORT_SHAPES } from './reexports.js';
import { SIZE_SHAPES } from './sizes.js';

export const HARD_SHAPES = [
  ...INTERFACE_SHAPES,
  ...REEXPORT_SHAPES,
  ...CLASS_SHAPES,
  ...SIZE_SHAPES,
  ...RECORD_SHAPES,
];
