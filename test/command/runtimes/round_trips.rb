# As round_trips.php. It also encrypts the text in two pieces, and key.pem as traditional PEM.
require 'openssl'

# The block encrypts, and returns a lambda that tells whether the result reads back.
def report(name, use)
  reads_back = yield
rescue StandardError
  puts "#{name} #{use} refused"
else
  puts "#{name} #{use} #{(reads_back.call rescue false) ? 'read' : 'lost'}"
end

def start(name, direction, key, iv)
  cipher = OpenSSL::Cipher.new(name).send(direction)
  cipher.iv_len = iv.size if name.end_with?('CCM')
  cipher.key = key
  cipher.iv = iv unless iv.empty?
  cipher
end

def feed(cipher, pieces)
  pieces.reject(&:empty?).map { |piece| cipher.update(piece) }.join + cipher.final
end

private_key = OpenSSL::PKey.read(File.read('key.pem'))
names = $stdin.map do |line|
  name, *fields = line.chomp.split(/ /, -1)
  key, iv, text = fields.map { |field| [field].pack('H*') }
  { 'message' => [text], 'pieces' => [text[0, 16], text[16..] || ''] }.each do |use, pieces|
    report(name, use) do
      cipher = start(name, :encrypt, key, iv)
      sealed = feed(cipher, pieces)
      tag = cipher.auth_tag(name.end_with?('CCM') ? 12 : 16) if cipher.authenticated?
      lambda do
        decipher = start(name, :decrypt, key, iv)
        decipher.auth_tag = tag if tag
        feed(decipher, [sealed]) == text
      end
    end
  end
  name
end

names.uniq.each do |name|
  report(name, 'pem') do
    locked = private_key.to_pem(OpenSSL::Cipher.new(name), 'secret')
    -> { OpenSSL::PKey.read(locked, 'secret').to_der == private_key.to_der }
  end
end
