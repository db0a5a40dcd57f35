// The usual Node proxy, with connections kept alive. It reads nothing.
import { Agent } from 'node:http';
import express from 'express';
import { createProxyMiddleware } from 'http-proxy-middleware';

const proxy = createProxyMiddleware({ target: process.env.AGENT, agent: new Agent({ keepAlive: true }) });
express().use(proxy).listen({ port: process.env.PORT, host: '127.0.0.1', backlog: 4096 }).keepAliveTimeout = 600_000;
