/** Limits on what a program may ask of the checker and of the phases after it. */

/** The parameters and locals of one function. The language fixes this one. */
export const MAX_FRAME_BYTES = 131072;

/** The bytes of any one value, and the length of any array. */
export const MAX_VALUE_BYTES = 64 * 1024 * 1024;

/** Records and choices held inside each other by value; also aliases, constants or defaults that need each other. */
export const MAX_DEFINITION_DEPTH = 128;

/** The names and constructors in a type when it is written out in full. */
export const MAX_TYPE_PARTS = 512;

/** Instances of generic functions in one program. */
export const MAX_INSTANCES = 20000;

/** Field defaults that the record literals of one function fill in. */
export const MAX_DEFAULTS = 250000;

/** Errors after which no other spelling of a name is suggested. */
export const MAX_SUGGESTIONS = 100;

export const MAX_META_DEPTH = 64;
export const MAX_META_STEPS = 1024;
