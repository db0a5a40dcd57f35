import type { BuiltInKind } from '../kinds.js';
import { creditCard } from './credit-card.js';
import { email } from './email.js';
import { iban } from './iban.js';
import { ip } from './ip.js';
import { bankAccount, dateOfBirth, passport } from './labelled.js';
import { nationalId } from './national-id.js';
import { phone } from './phone.js';
import { secretTokens } from './secret-tokens.js';
import { secretValues } from './secret-values.js';
import type { Shape } from './shape.js';
import { ssn } from './ssn.js';

export const BUILT_IN_SHAPES: Readonly<Record<BuiltInKind, readonly Shape[]>> = {
  email: [email],
  phone: [phone],
  'credit-card': [creditCard],
  iban: [iban],
  ssn: [ssn],
  ip,
  secret: [...secretTokens, ...secretValues],
  'national-id': nationalId,
  passport: [passport],
  'date-of-birth': [dateOfBirth],
  'bank-account': [bankAccount],
};
