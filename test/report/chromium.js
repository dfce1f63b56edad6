// Drives headless Chromium through the DevTools protocol, over a pipe.
'use strict';

const {spawn} = require('node:child_process');
const {once} = require('node:events');

const {Browser} = require('./browser.js');

const KEY_CODES = {
    Backspace: 8,
    Tab: 9,
    Enter: 13,
    Escape: 27
};
const SHIFT = 8;

class Chromium extends Browser {
    async start(profileFolder) {
        this.launch(profileFolder);
        const {targetId} = await this.send('Target.createTarget', {url: 'about:blank'});
        await this.send('Browser.grantPermissions',
                        {permissions: ['clipboardReadWrite', 'clipboardSanitizedWrite']});
        const {sessionId} = await this.send('Target.attachToTarget', {targetId, flatten: true});
        this.sessionId = sessionId;
        for (const domain of ['Page', 'Runtime', 'Log', 'Network'])
            await this.send(`${domain}.enable`);
        await this.send('Emulation.setFocusEmulationEnabled', {enabled: true});
        await this.preferScheme('light');
        await this.resize(1100, 800);
    }

    launch(profileFolder) {
        const flags = [
            '--headless',
            '--remote-debugging-pipe',
            `--user-data-dir=${profileFolder}`,
            '--disable-gpu',
            '--no-first-run',
            '--disable-background-networking',
            '--disable-component-update',
            '--host-resolver-rules=MAP * ~NOTFOUND',
            // Chromium's sandbox does not run as root, which is what CI's containers are.
            ...process.getuid() === 0 ? ['--no-sandbox'] : [],
        ];
        this.process = spawn(process.env.CHROMIUM || 'chromium', flags,
                             {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe']});
        this.waiting = new Map();
        this.lastId = 0;
        this.problems = [];
        this.requests = [];
        this.exited = once(this.process, 'exit');
        this.exited.then(
            () => this.waiting.forEach(answer => answer({error: {message: 'Chromium ended'}})));
        let unread = '';
        this.process.stdio[4].setEncoding('utf8').on('data', text => {
            const messages = (unread + text).split('\0');
            unread = messages.pop();
            messages.forEach(message => this.receive(JSON.parse(message)));
        });
    }

    receive(message) {
        const {id, method, params} = message;
        if (id)
            this.waiting.get(id)(message);
        else if (method === 'Page.loadEventFired' && this.onLoad)
            this.onLoad();
        else if (method === 'Network.requestWillBeSent')
            this.requests.push(params.request.url);
        else if (/exceptionThrown|consoleAPICalled|Log.entryAdded|DialogOpening/.test(method))
            this.problems.push(JSON.stringify(params));
    }

    async send(method, params = {}) {
        const id = ++this.lastId;
        this.process.stdio[3].write(
            `${JSON.stringify({id, method, params, sessionId: this.sessionId})}\0`);
        const {result, error} = await new Promise(resolve => this.waiting.set(id, resolve));
        if (error)
            throw new Error(`${method}: ${error.message}`);
        return result;
    }

    async close() {
        this.sessionId = undefined;
        this.send('Browser.close').catch(() => {});
        await this.exited;
    }

    // Runs a function in the page.
    async run(action, ...values) {
        const expression = `(${action})(...${JSON.stringify(values)})`;
        const {result, exceptionDetails} = await this.send(
            'Runtime.evaluate', {expression, returnByValue: true, awaitPromise: true});
        if (exceptionDetails)
            throw new Error(exceptionDetails.exception.description);
        return result.value;
    }

    async navigate(url) {
        const loaded = new Promise(resolve => this.onLoad = resolve);
        await this.send('Page.navigate', {url});
        await loaded;
    }

    async resize(width, height, hasTouch = false) {
        await this.send('Emulation.setDeviceMetricsOverride',
                        {width, height, deviceScaleFactor: 1, mobile: hasTouch});
        await this.send('Emulation.setTouchEmulationEnabled', {enabled: hasTouch});
    }

    preferScheme(scheme) {
        return this.send('Emulation.setEmulatedMedia', {
            features: [
                {name: 'prefers-color-scheme', value: scheme},
                {name: 'prefers-reduced-motion', value: 'reduce'},
            ],
        });
    }

    async mouse(steps) {
        const types = {move: 'mouseMoved', down: 'mousePressed', up: 'mouseReleased'};
        const button = steps.length > 1 ? 'left' : 'none';
        for (const [step, point] of steps)
            await this.send('Input.dispatchMouseEvent',
                            {type: types[step], ...point, button, clickCount: 1});
    }

    // A tap, or with `to` a swipe.
    async touch(from, to) {
        const along = share =>
            ({x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share});
        await this.send('Input.dispatchTouchEvent', {type: 'touchStart', touchPoints: [from]});
        for (const point of to ? [0.3, 0.6, 1].map(along) : [])
            await this.send('Input.dispatchTouchEvent', {type: 'touchMove', touchPoints: [point]});
        await this.send('Input.dispatchTouchEvent', {type: 'touchEnd', touchPoints: []});
        await this.settle();
    }

    async key(key, withShift) {
        const event = {
            key,
            windowsVirtualKeyCode: KEY_CODES[key],
            modifiers: withShift ? SHIFT : 0
        };
        const text = key === 'Enter' ? '\r' : key.length === 1 ? key : undefined;
        await this.send('Input.dispatchKeyEvent', {type: 'keyDown', text, ...event});
        await this.send('Input.dispatchKeyEvent', {type: 'keyUp', ...event});
    }

    // Errors, messages and requests for anything but the page, since the last call.
    takeProblems() {
        const requests =
            this.requests.splice(0).filter(url => !/^data:|^file:.*\.html\?/.test(url));
        return [...this.problems.splice(0), ...requests];
    }
}

module.exports = {Chromium};
