/** Lets a test say when an agent goes on. */
export function latch() {
  let resolve;
  const promise = new Promise((given) => {
    resolve = given;
  });
  return { promise, resolve };
}
