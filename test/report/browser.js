// Drives headless Chromium through the DevTools protocol, over a pipe.
'use strict';

const {spawn} = require('node:child_process');
const {once} = require('node:events');
const {pathToFileURL} = require('node:url');

const KEY_CODES = {
    Backspace: 8,
    Tab: 9,
    Enter: 13,
    Escape: 27
};
const SHIFT = 8;

class Browser {
    static async start(profileFolder) {
        const browser = new Browser(profileFolder);
        const {targetId} = await browser.send('Target.createTarget', {url: 'about:blank'});
        const {sessionId} = await browser.send('Target.attachToTarget', {targetId, flatten: true});
        browser.sessionId = sessionId;
        for (const domain of ['Page', 'Runtime', 'Log', 'Network'])
            await browser.send(`${domain}.enable`);
        await browser.send('Emulation.setFocusEmulationEnabled', {enabled: true});
        await browser.resize(1440, 1100);
        return browser;
    }

    constructor(profileFolder) {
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

    // Waits until the page has unpacked what it needs, and has drawn it.
    settle() {
        return this.run(async () => {
            do
                await new Promise(requestAnimationFrame);
            while (document.readyState !== 'complete' || document.body.ariaBusy === 'true');
        });
    }

    async open(path, fragment = '') {
        await this.send('Page.navigate', {url: 'about:blank'});
        await this.send('Page.navigate', {url: pathToFileURL(path) + fragment});
        await this.settle();
    }

    resize(width, height) {
        return this.send('Emulation.setDeviceMetricsOverride',
                         {width, height, deviceScaleFactor: 1, mobile: false});
    }

    prefer(features) {
        return this.send('Emulation.setEmulatedMedia', {
            features:
                Object.entries(features).map(([name, value]) => ({name: `prefers-${name}`, value})),
        });
    }

    // The text of each match that can be seen.
    texts(selector) {
        return this.run(selector => [...document.querySelectorAll(selector)]
                                        .filter(element => element.checkVisibility())
                                        .map(element => element.textContent),
                        selector);
    }

    async text(selector) {
        return (await this.texts(selector)).join('\n');
    }

    // A point `across` the element's width and `down` pixels from its top, or else its middle.
    point(selector, across = 0.5, down = null) {
        return this.run((selector, across, down) => {
            const element = document.querySelector(selector);
            element.scrollIntoView({block: 'nearest'});
            const {left, top, width, height} = element.getBoundingClientRect();
            return {x: left + across * width, y: top + (down === null ? height / 2 : down)};
        }, selector, across, down);
    }

    async hover(point) {
        await this.send('Input.dispatchMouseEvent', {type: 'mouseMoved', ...point});
    }

    async drag(from, to) {
        for (const [type, point] of [['mousePressed', from], ['mouseMoved', to],
                                     ['mouseReleased', to]])
            await this.send('Input.dispatchMouseEvent',
                            {type, ...point, button: 'left', clickCount: 1});
        await this.settle();
    }

    async click(...where) {
        const point = await this.point(...where);
        await this.drag(point, point);
    }

    async press(...keys) {
        for (const name of keys) {
            const key = name.replace('Shift+', '');
            const event = {
                key,
                windowsVirtualKeyCode: KEY_CODES[key],
                modifiers: key === name ? 0 : SHIFT
            };
            const text = key === 'Enter' ? '\r' : key.length === 1 ? key : undefined;
            await this.send('Input.dispatchKeyEvent', {type: 'keyDown', text, ...event});
            await this.send('Input.dispatchKeyEvent', {type: 'keyUp', ...event});
        }
        await this.settle();
    }

    async choose(selector, label) {
        await this.run((selector, label) => {
            const select = document.querySelector(selector);
            select.value = [...select.options].find(option => option.text.includes(label)).value;
            select.dispatchEvent(new Event('change'));
        }, selector, label);
    }
}

module.exports = {Browser};
