// As round_trips.rb.
const crypto = require('crypto'), fs = require('fs');

// `encrypt` returns a function that tells whether its result reads back.
function report(name, use, encrypt) {
    let outcome = 'refused';
    try {
        const readsBack = encrypt();
        outcome = 'lost';
        if (readsBack())
            outcome = 'read';
    } catch {
        // `outcome` says how far it got.
    }
    console.log(name, use, outcome);
}

const feed = (cipher, pieces) =>
    Buffer.concat([...pieces.map(piece => cipher.update(piece)), cipher.final()]);

const names = new Set();
for (const line of fs.readFileSync(0, 'utf8').split('\n').filter(Boolean)) {
    const [name, ...fields] = line.split(' ');
    const [key, iv, text] = fields.map(field => Buffer.from(field, 'hex'));
    const hasTag = /(GCM|CCM)$/.test(name); // Node.js gives a tag in no other mode of ours
    const options = hasTag ? {authTagLength: 16} : {};
    const uses = {message: [text], pieces: [text.subarray(0, 16), text.subarray(16)]};
    for (const [use, pieces] of Object.entries(uses)) {
        report(name, use, () => {
            const cipher = crypto.createCipheriv(name, key, iv, options);
            const sealed = feed(cipher, pieces);
            const tag = hasTag && cipher.getAuthTag();
            return () => {
                const decipher = crypto.createDecipheriv(name, key, iv, options);
                if (tag)
                    decipher.setAuthTag(tag);
                return feed(decipher, [sealed]).equals(text);
            };
        });
    }
    names.add(name);
}

const privateKey = crypto.createPrivateKey(fs.readFileSync('key.pem'));
for (const name of names) {
    report(name, 'pem', () => {
        const passphrase = 'secret';
        const key = privateKey.export({type: 'pkcs1', format: 'pem', cipher: name, passphrase});
        return () => crypto.createPrivateKey({key, passphrase}).equals(privateKey);
    });
}
