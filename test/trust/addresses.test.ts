import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AddressRanges, clientNetwork, isPublic } from '../../src/trust/addresses.js';
import { clientAddress } from '../../src/trust/identity/client-address.js';

test.each(['8.8.8.8', '172.32.0.1', '100.128.0.1', '2606:4700::1111', '::ffff:8.8.8.8', '64:ff9b::808:808'])(
  '%s is public',
  (address) => expect(isPublic(address)).toBe(true),
);

test.each([
  ...['0.0.0.0', '0.1.2.3', '10.0.0.1', '100.64.0.1', '100.100.100.200', '127.8.8.8', '169.254.169.254'],
  ...['168.63.129.16', '172.16.0.1', '192.0.0.192', '192.0.2.1', '192.168.1.1', '198.18.0.1', '224.0.0.1'],
  ...['240.0.0.1', '255.255.255.255', '::', '::1', '::127.0.0.1', '::ffff:7f00:1', '::ffff:0:a00:1'],
  ...['64:ff9b::a9fe:a9fe', '64:ff9b:1::1', '2002:7f00:1::', '2001::1', '2001:db8::1', 'fc00::1', 'fd00:ec2::254'],
  ...['fe80::1', 'fe80::1%eth0', 'fec0::1', 'ff02::1', '0177.0.0.1', '2130706433', '010.8.8.8', 'example.com', ''],
])('%j is not public', (address) => expect(isPublic(address)).toBe(false));

test('an IPv4 address is judged alike when it is mapped or behind NAT64', () => {
  const alike = (address) => {
    expect([isPublic(`::ffff:${address}`), isPublic(`64:ff9b::${address}`)]).toEqual(Array(2).fill(isPublic(address)));
  };
  fc.assert(fc.property(fc.ipV4(), alike), { seed: 1, numRuns: 500 });
});

test.each([
  ['10.20.0.0/16', '10.20.255.1', true],
  ['10.20.0.0/16', '10.21.0.1', false],
  ['10.20.0.0/16', '::ffff:10.20.0.1', true],
  ['::ffff:10.20.0.0/112', '10.20.0.1', true],
  ['10.20.0.7', '10.20.0.8', false],
  ['0.0.0.0/0', '::1', false],
  ['fd00::/8', 'fd12::1', true],
])('%s holding %s is %s', (range, address, holds) => expect(new AddressRanges([range]).has(address)).toBe(holds));

test('one IPv6 client is its whole /64', () => {
  expect(['2001:db8:1:2::9', '::ffff:1.2.3.4'].map(clientNetwork)).toEqual(['2001:db8:1:2::/64', '1.2.3.4']);
});

test.each([
  ['a stranger cannot name itself', '203.0.113.9', '10.9.9.9', '203.0.113.9'],
  ['a load balancer names the client', '10.0.0.1', '203.0.113.9', '203.0.113.9'],
  ['what the client put before that is ignored', '10.0.0.1', '10.9.9.9, 203.0.113.9', '203.0.113.9'],
  ['two load balancers', '::ffff:10.0.0.1', '203.0.113.9:4711, 10.0.0.2', '203.0.113.9'],
  ['IPv6 with a port', '10.0.0.1', '[2001:DB8::1]:80', '2001:db8::1'],
  ['nonsense does not become the load balancer', '10.0.0.1', '10.9.9.9, _hidden', 'unknown'],
])('%s', (_, remote, forwardedFor, client) => {
  expect(clientAddress(remote, forwardedFor, new AddressRanges(['10.0.0.0/24']))).toBe(client);
});
