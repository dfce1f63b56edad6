// Keeps the page in step with the URL's fragment.

class Page {
    /** @param {Index} index */
    constructor(index) {
        this.index = index;
        this.view = parseView(location.hash);
        /** @type {string|undefined} that of the latest change */
        this.gesture = undefined;
        /** A link to a view opens on that view, and not on the findings above it. */
        this.scrollsToView = formatView(this.view) !== formatView(DEFAULT_VIEW);
        /** @type {Map<number, Detail>} */
        this.details = new Map();
        /** @type {Navigate} */
        this.navigate = (change, gesture) => this.go(change, gesture);
        this.graph = new Graph(this.navigate);
        this.table = new Table(this.navigate);
        /** @type {Timeline|null} */
        this.timeline = null;

        this.showDatasets =
            cachedBy(['dataset'], ({view}) => showDatasets(index, view.dataset, this.navigate));
        this.showChoices = cachedBy(AMOUNT_INPUTS, showChoices);
        this.bandsOf = cachedBy([...CELL_INPUTS, 'site'], makeBands);
        this.showTable = cachedBy([...STACK_INPUTS, 'functions', 'search', 'sort'], scene => {
            const {graph, table} = this;
            if (scene.view.functions && scene.dataset.kind !== 'java_heap') {
                const matches = graph.matchedFramesOf(scene);
                table.show(scene, listFunctions(scene, graph.stacksOf(scene), matches), []);
            } else {
                table.show(scene, listSites(scene), this.bandsOf(scene));
            }
        });
    }

    start() {
        startTheme(() => this.show());
        startToolbar(this.navigate);
        showOverview(this.index);
        showFindings(this.index, this.navigate);
        addEventListener('resize', () => this.show());
        addEventListener('scroll', hideTooltip, {capture: true});
        addEventListener('hashchange', () => {
            if (location.hash === formatView(this.view))
                return;
            this.view = parseView(location.hash);
            this.gesture = undefined;
            this.show();
        });
        this.show();
    }

    /**
     * @param {Partial<View>} change
     * @param {string} [gesture]
     */
    go(change, gesture) {
        this.view = {...this.view, ...change};
        if (gesture && gesture === this.gesture)
            location.replace(formatView(this.view));
        else
            location.hash = formatView(this.view);
        this.gesture = gesture;
        this.show();
    }

    show() {
        const dataset = this.index.datasets[this.view.dataset] ? this.view.dataset : 0;
        const detail = this.details.get(dataset);
        document.body.setAttribute('aria-busy', String(!detail));
        if (detail) {
            this.showScene(makeScene(this.index, detail, {...this.view, dataset}));
            return;
        }
        unpack(`dataset-${dataset}`)
            .then(unpacked => {
                this.details.set(dataset, /** @type {Detail} */ (unpacked));
                this.show();
            })
            .catch(showFailure);
    }

    /** @param {Scene} scene */
    showScene(scene) {
        const bands = this.bandsOf(scene);
        byId('status').hidden = true;
        byId('report').hidden = false;
        hideTooltip();
        this.showDatasets(scene);
        this.showChoices(scene);
        showHeading(scene);
        showToolbar(scene);
        showLegend(scene, bands, this.navigate);
        if (hasTimeline(scene.dataset)) {
            this.timeline = this.timeline || new Timeline(this.navigate, scene);
            this.timeline.show(scene, bands);
        } else {
            showBars(scene, bands);
        }
        this.graph.show(scene);
        this.showTable(scene);
        if (this.scrollsToView)
            byId('stacks').scrollIntoView({block: 'nearest'});
        this.scrollsToView = false;
    }
}

/** @param {unknown} error */
function showFailure(error) {
    document.body.setAttribute('aria-busy', 'false');
    const message = 'This report cannot be shown. Either the file is damaged or cut short, or ' +
        `the browser is from before 2023. (${error})`;
    document.body.replaceChildren(make('p', 'failure', message));
}

addEventListener('DOMContentLoaded', () => {
    readIndex().then(index => new Page(index).start()).catch(showFailure);
});
