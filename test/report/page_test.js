// Uses reports as a reader would, in a real browser. PROGRAM names the trace_to_text to test, and
// ENGINE is "chromium" or "firefox". The cases are in cases/, a file for each part of the page.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const {join} = require('node:path');
const {after, afterEach, before, describe} = require('node:test');

const {browser, folder} = require('./report.js');

describe(`the report in ${browser.constructor.name}`, {timeout: 600000}, () => {
    before(() => browser.start(join(folder, 'browser')));

    after(async () => {
        await browser.close();
        fs.rmSync(folder, {recursive: true, maxRetries: 10});
    });

    afterEach(async () => {
        await browser.resize(1100, 800);
        assert.deepEqual(browser.takeProblems(), []);
    });

    for (const name of fs.readdirSync(join(__dirname, 'cases')))
        require(`./cases/${name}`);
});
