// What a reader does with a page. chromium.js and firefox.js supply the few steps that differ:
// start, close, run, navigate, resize, mouse and key.
'use strict';

const {pathToFileURL} = require('node:url');

class Browser {
    constructor() {
        this.loadCount = 0;
    }

    // Waits until the page has unpacked what it needs, and has drawn it.
    settle() {
        return this.run(async () => {
            do
                await new Promise(requestAnimationFrame);
            while (document.readyState !== 'complete' ||
                   document.body.getAttribute('aria-busy') === 'true');
        });
    }

    // A new query makes it a new load, even if only the fragment differs.
    async open(path, fragment = '') {
        const query = `?${++this.loadCount}`;
        await this.navigate(pathToFileURL(path) + query + fragment);
        // Firefox can take a late change of the old page's fragment for the end of the load.
        for (let shown = ''; shown !== query;)
            shown = await this.run(() => location.search).catch(() => '');
        await this.settle();
    }

    back() {
        return this.run(() => new Promise(resolve => {
                            const before = location.hash;
                            addEventListener('hashchange',
                                             () => location.hash !== before && resolve());
                            history.back();
                        }));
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
            if (!element || !element.checkVisibility())
                throw new Error(`${selector} cannot be seen`);
            element.scrollIntoView({block: 'nearest'});
            const {left, top, width, height} = element.getBoundingClientRect();
            return {x: left + across * width, y: top + (down === null ? height / 2 : down)};
        }, selector, across, down);
    }

    async hover(point) {
        await this.settle();
        await this.mouse([['move', point]]);
    }

    async drag(from, to) {
        await this.mouse([['down', from], ['move', to], ['up', to]]);
        await this.settle();
    }

    clickAt(point) {
        return this.drag(point, point);
    }

    async click(...where) {
        await this.clickAt(await this.point(...where));
    }

    async press(...keys) {
        for (const name of keys)
            await this.key(name.replace('Shift+', ''), name.startsWith('Shift+'));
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
