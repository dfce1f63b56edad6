// Keeps the page in step with the URL's fragment.

/**
 * @template Result
 * @param {(scene: Scene) => Result} compute
 * @param {(keyof View)[]} inputs the parts of a view that the result depends on
 * @returns {(scene: Scene) => Result} which computes again only when one of them has changed
 */
function cachedBy(inputs, compute) {
    /** @type {{key: string, result: Result}|undefined} */
    let last;
    return scene => {
        const key = JSON.stringify(inputs.map(input => scene.view[input]));
        if (!last || last.key !== key)
            last = {key, result: compute(scene)};
        return last.result;
    };
}

/**
 * @param {Scene} scene
 * @returns {boolean[]|null} by frame, whether its name or library holds the searched text
 */
function findMatches({index: {strings, frames}, view}) {
    const wanted = view.search.trim().toLowerCase();
    if (!wanted)
        return null;
    /** @type {(text: string) => boolean} */
    const holds = text => text.toLowerCase().includes(wanted);
    const inText = strings.map(holds), inBaseName = strings.map(text => holds(baseName(text)));
    return frames.name.map((name, frame) => inText[name] || inBaseName[frames.library[frame]]);
}

class Page {
    /** @param {Index} index */
    constructor(index) {
        this.index = index;
        this.view = parseView(location.hash);
        /** @type {Map<number, Detail>} */
        this.details = new Map();
        /** @type {{flame: Flame, timeline: Timeline}|null} */
        this.charts = null;
        /** @type {Navigate} */
        this.navigate = change => this.go(change);

        /** @type {(keyof View)[]} */
        const series = ['source', 'value', 'process', 'thread'];
        this.showSources =
            cachedBy(['source'], ({view}) => showSources(index, view.source, this.navigate));
        this.showChoices = cachedBy(series, showChoices);
        this.bandsOf = cachedBy(series, makeBands);
        this.showTable = cachedBy([...series, 'from', 'dump', 'site', 'sort'], scene => {
            new SiteTable(this.navigate, scene, this.bandsOf(scene)).show(ROWS_AT_A_TIME);
        });
        this.huesOf = cachedBy(['source'], chooseHues);
        this.matchesOf = cachedBy(['search'], findMatches);
        this.treeOf = cachedBy([...series, 'from', 'dump', 'site', 'up', 'runtime'],
                               scene => new CallTree(scene));
    }

    start() {
        startTheme(() => this.show());
        startToolbar(this.navigate);
        showOverview(this.index);
        showFindings(this.index, this.navigate);
        addEventListener('resize', () => this.show());
        addEventListener('hashchange', () => {
            if (location.hash === formatView(this.view))
                return;
            this.view = parseView(location.hash);
            this.show();
        });
        this.show();
    }

    /** @param {Partial<View>} change */
    go(change) {
        this.view = {...this.view, ...change};
        // Each letter typed is not worth a step of the Back button.
        if (Object.keys(change).join() === 'search')
            location.replace(formatView(this.view));
        else
            location.hash = formatView(this.view);
        this.show();
    }

    show() {
        const source = this.index.sources[this.view.source] ? this.view.source : 0;
        const detail = this.details.get(source);
        document.body.setAttribute('aria-busy', String(!detail));
        if (detail) {
            this.showScene(makeScene(this.index, detail, {...this.view, source}));
            return;
        }
        unpack(`source-${source}`)
            .then(unpacked => {
                this.details.set(source, /** @type {Detail} */ (unpacked));
                this.show();
            })
            .catch(showFailure);
    }

    /** @param {Scene} scene */
    showScene(scene) {
        const tree = this.treeOf(scene), matches = this.matchesOf(scene);
        const painter = new FlamePainter(tree, matches, this.huesOf(scene));
        this.charts = this.charts || {
            flame: new Flame(this.navigate, painter),
            timeline: new Timeline(this.navigate, scene)
        };
        byId('status').hidden = true;
        byId('report').hidden = false;
        this.showSources(scene);
        this.showChoices(scene);
        showToolbar(scene, tree, matches);
        showCaptions(scene, tree);
        this.showTable(scene);
        this.charts.timeline.show(scene, this.bandsOf(scene));
        this.charts.flame.show(painter, scene.view.zoom);
    }
}

/** @param {unknown} error */
function showFailure(error) {
    document.body.setAttribute('aria-busy', 'false');
    byId('status').hidden = false;
    byId('status').textContent = 'This report cannot be shown. Either the file is damaged or cut ' +
        `short, or the browser is from before 2023. (${error})`;
}

addEventListener('DOMContentLoaded', () => {
    readIndex().then(index => new Page(index).start()).catch(showFailure);
});
