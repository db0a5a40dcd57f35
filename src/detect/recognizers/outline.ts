/** Derives from a regular expression what a stream must hold back, so that no second expression is kept by hand. */
import { type AST, parseRegExpLiteral } from '@eslint-community/regexpp';

export interface Outline {
  /** Matches where the expression, or one of its look-aheads, would run into the end of the text. */
  readonly unfinished: RegExp;
  /** The most that it reads from its start on, look-aheads included. */
  readonly reach: number;
}

/** The first is the node's source, in which the end of the text may stand in for any character. */
type Piece = readonly [partial: string, reach: number];

export function outline(expression: RegExp): Outline {
  const [partial, reach] = anyOf(parseRegExpLiteral(expression).pattern.alternatives);
  return { unfinished: new RegExp(`(?!$)${partial}$`, `${expression.flags}g`), reach };
}

function anyOf(alternatives: readonly AST.Alternative[]): Piece {
  const options = alternatives.map(({ elements }) =>
    elements.map(pieceOf).reduce((a, b) => [a[0] + b[0], a[1] + b[1]], ['', 0]),
  );
  return [`(?:${options.map(([partial]) => partial).join('|')})`, Math.max(...options.map(([, reach]) => reach))];
}

function pieceOf(node: AST.Element): Piece {
  if (node.type === 'Group' || node.type === 'CapturingGroup') return anyOf(node.alternatives);
  if (node.type === 'Backreference') throw new Error('a recognizer cannot have a back-reference');
  if (node.type === 'Assertion') {
    const [ahead, reach] = node.kind === 'lookahead' ? anyOf(node.alternatives) : ['', 0];
    return [`(?:${ahead}$|${node.raw})`, reach];
  }
  if (node.type !== 'Quantifier') return [`(?:${node.raw}|$)`, 1];
  const { element, min, max, raw } = node;
  if (element.type.startsWith('Character')) return [min === 0 ? raw : `(?:${raw}|${element.raw}{0,${min - 1}}$)`, max];
  const [partial, reach] = pieceOf(element);
  return [partial + raw.slice(element.raw.length), reach * max];
}
