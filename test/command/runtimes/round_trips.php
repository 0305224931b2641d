<?php
// Reads "NAME KEY IV TEXT" lines, all but the name in hex, and prints "NAME USE OUTCOME" lines.
while (($line = fgets(STDIN)) !== false) {
    $fields = explode(' ', rtrim($line, "\n"));
    $name = array_shift($fields);
    [$key, $iv, $text] = array_map('hex2bin', $fields);
    $tag = null;
    $sealed = @openssl_encrypt($text, $name, $key, OPENSSL_RAW_DATA, $iv, $tag, 'header');
    $open = fn($aad) => @openssl_decrypt($sealed, $name, $key, OPENSSL_RAW_DATA, $iv, $tag, $aad);
    if ($sealed === false) {
        echo "$name message refused\n";
        continue;
    }
    echo "$name message ", $open('header') === $text ? 'read' : 'lost', "\n";
    echo "$name aad ", $open('changed') === false ? 'checked' : 'ignored', "\n";
}
