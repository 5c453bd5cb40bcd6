// SPDX-License-Identifier: LGPL-2.1-or-later
// browser.js serve FOLDER: keeps one headless Chromium, which is slow to start, until it is ended.
// browser.js run FOLDER PAGE <SCRIPT: runs the script in a new tab, as tests/filter/browser.bash says.
// Keys and clicks go through Chromium's DevTools protocol, so the page gets them as a user's.
'use strict';
const { spawn } = require('child_process');
const fs = require('fs');
const net = require('net');

const SECONDS_ALLOWED = 120;
const KEY_CODES = {
    Tab: 9,
    Enter: 13,
    Escape: 27,
    PageDown: 34,
    End: 35,
    Home: 36,
    ArrowLeft: 37,
    ArrowUp: 38,
    ArrowRight: 39,
    ArrowDown: 40,
};

// Runs in the page, before the page's own script.
function helpers() {
    const input = (method, params) =>
        new Promise((resolve) => {
            window.inputDone = resolve;
            window.askForInput(JSON.stringify({ method, params }));
        });
    const travel = (step) =>
        new Promise((resolve) => {
            addEventListener('popstate', () => setTimeout(resolve), { once: true });
            history.go(step);
        });
    const textOf = (node) => (node.cells ? [...node.cells].map(textOf).join('|') : node.textContent);
    Object.assign(window, {
        said: [],
        say: (text) => window.said.push(String(text)),
        onerror: (message, file, line, column, error) => window.say(error ? error.stack : message),
        all: (selector) => [...document.querySelectorAll(selector)],
        texts: (selector) => window.all(selector).map(textOf).join('; '),
        focused: () => textOf(document.activeElement).slice(0, 200),
        find: (selector, text = '') => window.all(selector).find((node) => node.textContent.includes(text)),
        visit: (hash) => {
            location.hash = hash;
        },
        back: () => travel(-1),
        forward: () => travel(1),
        inSight: (node) => {
            const { x, y, height } = node.getBoundingClientRect();
            return node.contains(document.elementFromPoint(Math.max(x, 0) + 3, y + height / 2));
        },
        click: async (node) => {
            node.scrollIntoView({ block: 'nearest', inline: 'nearest' });
            const { x, y, width, height } = node.getBoundingClientRect();
            for (const type of ['mousePressed', 'mouseReleased'])
                await input('dispatchMouseEvent', {
                    type,
                    x: x + width / 2,
                    y: y + height / 2,
                    button: 'left',
                    clickCount: 1,
                });
        },
        press: async (...keys) => {
            for (const key of keys) await input('dispatchKeyEvent', { key });
        },
        type: (text) => window.press(...text),
    });
}

function startChromium(folder) {
    const flags = [
        '--headless',
        '--disable-gpu',
        '--disable-quic',
        '--no-first-run',
        '--disable-sync',
        '--disable-background-networking',
        '--disable-component-update',
        '--remote-debugging-pipe',
        '--disable-ipc-flooding-protection',
        `--user-data-dir=${folder}/profile`,
        ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
    ];
    const child = spawn('chromium', flags, { stdio: ['ignore', 'ignore', 'inherit', 'pipe', 'pipe'] });
    const waiting = new Map();
    const browser = { onEvent: () => {} };
    let [unread, lastId] = ['', 0];
    child.stdio[4].setEncoding('utf8').on('data', (text) => {
        const messages = (unread + text).split('\0');
        unread = messages.pop();
        for (const message of messages.map((each) => JSON.parse(each)))
            (waiting.get(message.id) || browser.onEvent)(message);
    });
    child.on('exit', () => process.exit());
    browser.send = (method, params, sessionId) =>
        new Promise((resolve, reject) => {
            waiting.set(++lastId, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result)));
            child.stdio[3].write(`${JSON.stringify({ id: lastId, method, params, sessionId })}\0`);
        });
    return browser;
}

async function giveInput(send, { method, params }) {
    const { key } = params;
    const text = key === 'Enter' ? '\r' : key in KEY_CODES ? undefined : key;
    await send(`Input.${method}`, key ? { type: 'keyDown', key, text, windowsVirtualKeyCode: KEY_CODES[key] } : params);
    if (key) await send(`Input.${method}`, { type: 'keyUp', key });
    await send('Runtime.evaluate', { expression: 'inputDone()' });
}

async function runScript(browser, { url, script }) {
    const { targetId } = await browser.send('Target.createTarget', { url: 'about:blank' });
    const { sessionId } = await browser.send('Target.attachToTarget', { targetId, flatten: true });
    const send = (method, params) => browser.send(method, params, sessionId);
    const loaded = new Promise((resolve) => {
        browser.onEvent = ({ method, params }) => {
            if (method === 'Page.loadEventFired') resolve();
            if (method === 'Runtime.bindingCalled') giveInput(send, JSON.parse(params.payload));
        };
    });
    await send('Page.enable');
    await send('Runtime.enable');
    await send('Runtime.addBinding', { name: 'askForInput' });
    await send('Emulation.setFocusEmulationEnabled', { enabled: true });
    await send('Emulation.setDeviceMetricsOverride', { width: 1400, height: 900, deviceScaleFactor: 1, mobile: false });
    await send('Page.addScriptToEvaluateOnNewDocument', { source: `(${helpers})()` });
    await send('Page.navigate', { url });
    await loaded;
    const expression = `(async () => { ${script}\n})().catch((error) => say(error.stack)).then(() => said.join('\\n'))`;
    const { result } = await send('Runtime.evaluate', { expression, awaitPromise: true });
    await browser.send('Target.closeTarget', { targetId });
    return result.value === undefined ? result.description : result.value;
}

// Scripts take turns, since only one tab has the keyboard.
function serve(folder) {
    let browser = null;
    let turn = Promise.resolve();
    const answer = async (client, request) => {
        browser = browser || startChromium(folder);
        const late = new Promise((resolve) => setTimeout(resolve, SECONDS_ALLOWED * 1000, 'the script did not end'));
        client.end(await Promise.race([runScript(browser, request).catch(String), late]));
    };
    process.on('SIGTERM', () => (browser ? browser.send('Browser.close') : process.exit()));
    net.createServer({ allowHalfOpen: true }, (client) => {
        let request = '';
        client.setEncoding('utf8').on('data', (text) => {
            request += text;
        });
        client.on('end', () => {
            turn = turn.then(() => answer(client, JSON.parse(request)));
        });
    }).listen('socket', () => console.log('ready'));
}

const [verb, folder, page] = process.argv.slice(2);
const url = `file://${process.cwd()}/${page}`;
process.chdir(folder); // a socket's path must be short
if (verb === 'serve') serve(folder);
else
    net.connect('socket')
        .end(JSON.stringify({ url, script: fs.readFileSync(0, 'utf8') }))
        .pipe(process.stdout);
