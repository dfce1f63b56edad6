// Drives headless Firefox through Marionette, on a loopback port that Firefox picks.
'use strict';

const {spawn} = require('node:child_process');
const {once} = require('node:events');
const fs = require('node:fs');
const {connect} = require('node:net');
const {join} = require('node:path');
const {setTimeout: sleep} = require('node:timers/promises');

const {Browser} = require('./browser.js');

// Marionette's own preferences turn off updates and telemetry. These stop all that is left.
const PREFERENCES = {
    'marionette.port': 0,
    'network.dns.disabled': true,
    'network.proxy.type': 0,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
    'dom.push.connection.enabled': false,
    'dom.ipc.processPrelaunch.enabled': false,
    'browser.newtabpage.enabled': false,
    'ui.prefersReducedMotion': 1,
};

// WebDriver's codes.
const KEYS = {
    Backspace: '\uE003',
    Tab: '\uE004',
    Enter: '\uE007',
    Shift: '\uE008',
    Escape: '\uE00C',
    ArrowLeft: '\uE012',
    ArrowUp: '\uE013',
    ArrowRight: '\uE014',
    ArrowDown: '\uE015',
};

class Firefox extends Browser {
    async start(profileFolder) {
        fs.mkdirSync(profileFolder);
        const lines =
            Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
        fs.writeFileSync(join(profileFolder, 'user.js'), lines.join(''));
        const env = {...process.env, HOME: profileFolder, MOZ_DISABLE_NONLOCAL_CONNECTIONS: '1'};
        this.process =
            spawn(process.env.FIREFOX || 'firefox-esr',
                  ['--headless', '--marionette', '--no-remote', '--profile', profileFolder],
                  {stdio: 'ignore', env});
        this.exited = once(this.process, 'exit');
        const portFile = join(profileFolder, 'MarionetteActivePort');
        const port = () => fs.existsSync(portFile) && Number(fs.readFileSync(portFile, 'utf8'));
        while (!port()) {
            if (await Promise.race([this.exited, sleep(50)]))
                throw new Error('Firefox ended');
        }
        await this.listen(connect(port(), '127.0.0.1'));
        await this.send('WebDriver:NewSession');
        await this.resize(1100, 800);
    }

    // A message is its length, a colon and JSON. The first is a greeting.
    listen(socket) {
        this.socket = socket.setNoDelay().on('error', () => {});
        this.waiting = [];
        this.exited.then(() => this.waiting.forEach(answer => answer([1, 0, {message: 'ended'}])));
        let unread = Buffer.alloc(0);
        socket.on('data', bytes => {
            unread = Buffer.concat([unread, bytes]);
            for (let colon; (colon = unread.indexOf(':')) > 0;) {
                const end = colon + 1 + Number(unread.subarray(0, colon));
                if (unread.length < end)
                    break;
                this.waiting.shift()(JSON.parse(unread.subarray(colon + 1, end)));
                unread = unread.subarray(end);
            }
        });
        return new Promise(resolve => this.waiting.push(resolve));
    }

    async send(command, parameters = {}) {
        const message = JSON.stringify([0, 1, command, parameters]);
        this.socket.write(`${Buffer.byteLength(message)}:${message}`);
        const [, , error, result] = await new Promise(resolve => this.waiting.push(resolve));
        if (error)
            throw new Error(`${command}: ${error.message}`);
        return result && result.value;
    }

    async close() {
        this.process.kill();
        await this.exited;
    }

    run(action, ...args) {
        return this.send('WebDriver:ExecuteScript',
                         {script: `return (${action})(...arguments)`, args});
    }

    navigate(url) {
        return this.send('WebDriver:Navigate', {url});
    }

    resize(width, height) {
        return this.send('WebDriver:SetWindowRect', {width, height});
    }

    perform(type, actions) {
        return this.send('WebDriver:PerformActions', {actions: [{type, id: type, actions}]});
    }

    mouse(steps) {
        const buttons = {move: [], down: ['pointerDown'], up: ['pointerUp']};
        return this.perform(
            'pointer',
            steps.flatMap(
                ([
                    step, {x, y}
                ]) => [{type: 'pointerMove', x: Math.round(x), y: Math.round(y), duration: 0},
                       ...buttons[step].map(type => ({type, button: 0})),
        ]));
    }

    key(key, withShift) {
        const values = [...withShift ? [KEYS.Shift] : [], KEYS[key] || key];
        return this.perform(
            'key', ['keyDown', 'keyUp'].flatMap(type => values.map(value => ({type, value}))));
    }

    // Firefox has no log that Marionette could read. A script that fails shows in the page.
    takeProblems() {
        return [];
    }
}

module.exports = {Firefox};
