/** Milliseconds since the epoch. Passed in wherever time decides something, so that tests can move it. */
export type Clock = () => number;
