// Checks the style sheets among the given files: their syntax, their properties and values, and
// that the other files use each class and id that they style.
'use strict';

const css = require('css-tree');
const {readFileSync} = require('node:fs');

// What Debian's css-tree does not know.
const UNKNOWN_TO_LEXER = /^container-type:|^vector-effect:|cqh|\b(min|max|clamp)\(/;

const paths = process.argv.slice(2);
const read = wanted => paths.filter(wanted).map(path => readFileSync(path, 'utf8')).join('\n');
const isSheet = path => path.endsWith('.css');
const sheets = read(isSheet);
const usedWords = new Set(read(path => !isSheet(path)).match(/[\w-]+/g));

function problemOf(node) {
    if (node.type === 'ClassSelector' || node.type === 'IdSelector')
        return !usedWords.has(node.name) && `nothing uses ${css.generate(node)}`;
    if (node.type === 'Function' && node.name === 'var') {
        const {name} = node.children.first;
        return !sheets.includes(`${name}:`) && `${name} is never set`;
    }
    if (node.type !== 'Declaration' || node.property.startsWith('--'))
        return false;
    const text = css.generate(node);
    return !text.includes('var(') && !UNKNOWN_TO_LEXER.test(text) &&
        css.lexer.matchDeclaration(node).error && `${text} is not valid`;
}

for (const path of paths.filter(isSheet)) {
    const complain = (line, problem) => {
        console.error(`${path}:${line}: ${problem}`);
        process.exitCode = 1;
    };
    const onParseError = error => complain(error.line, error.message);
    css.walk(css.parse(readFileSync(path, 'utf8'), {positions: true, onParseError}), node => {
        const problem = problemOf(node);
        if (problem)
            complain(node.loc.start.line, problem);
    });
}
