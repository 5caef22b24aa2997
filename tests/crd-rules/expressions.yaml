# CEL and Kubernetes' libraries, with `oldSelf` "a" and `self` "b".

hold:
  # The language
  - "!!true && -(-1) == 1 && 1 < 1.5 && 2u > 1 && 7 % 4 == 3 && b'a' + b'b' == b'ab'"
  - "[1, 2].map(x, x * 2) == [2, 4] && [1, 2].filter(x, x > 1) == [2] && [1, 2].map(x, x > 1, [x]) == [[2]]"
  - "[1, 2].exists_one(x, x == 2) && [0, 1].exists(x, 1 / x == 1) && ![0, 2].all(x, 1 / x == 1)"
  - "{'a': [1]} == {'a': [1]} && {1: self}[1] == 'b' && 'a' in {'a': 1} && has({'a': 1}.a)"
  - "[[1], [2]].all(self, self.size() == 1)"
  - "type(self) == string && type([]) == list && type(duration('1s')) == google.protobuf.Duration"
  - "int('12') == 12 && string(1.5) == '1.5' && double('2') == 2.0 && string(duration('1m')) == '60s'"
  - "timestamp('2030-01-31T00:00:00Z').getDayOfMonth() == 30 && duration('90m').getHours() == 1"
  # Optionals
  - "optional.of(self).orValue(string(1 / (size(self) - 1))) == 'b' && optional.none().or(optional.of(1)).value() == 1"
  - "{'a': 1}[?'b'] == optional.none() && [1][?1].orValue(2) == 2 && [?optional.none(), ?optional.of(1)] == [1]"
  - "optional.of(self).optMap(x, size(x) + 1).value() == 2 && !optional.ofNonZeroValue([]).hasValue()"
  - "optional.of(1).optFlatMap(x, [5, 6][?x]).value() == 6 && {?'a': optional.of(1)} == {'a': 1}"
  - "[1, 2].first().value() == 1 && [1, 2].last().value() == 2 && [optional.of(1), optional.none()].unwrapOpt() == [1]"
  # Strings
  - "'a,b'.split(',') == [oldSelf, self] && 'aXa'.replace('a', self, 1) == 'bXa'"
  - "'héb'.indexOf(self) == 2 && 'bab'.lastIndexOf(self) == 2 && 'héb'.substring(1, 2) == 'é' && 'é'.size() == 1"
  - "' A '.trim().lowerAscii() == oldSelf && self.upperAscii().charAt(0) == 'B' && strings.quote(self) == '\"b\"'"
  - "'%s is %d'.format([self, 2]) == 'b is 2'"
  # Regular expressions
  - "'a12b3'.find('[0-9]+') == '12' && 'a12b3'.findAll('\\\\d+') == ['12', '3'] && 'aaa'.findAll('a', 2).size() == 2"
  - "!'٣'.matches(r'\\d') && !'é'.matches(r'[\\w]') && 'é'.matches(r'^\\pL$') && 'B'.matches('(?i)^b$')"
  - "'a{'.matches('^a{$') && '['.matches('^[[a]$') && '&'.matches('^[a&&b]$') && '-'.matches(r'^[\\w-.]$')"
  - "'a.b'.matches(r'^\\Qa.b\\E$') && '<'.matches(r'\\<') && 'aa'.matches('^[[:alpha:]]{1,2}$') && ']'.matches('[]]')"
  - "'-'.matches('^[-a]$') && '-'.matches('^[a-]$') && ','.matches('^[+--]$') && matches(self, '^[a-c]$')"
  # Lists and sets
  - "[1, 2, 2].isSorted() && ![2, 1].isSorted() && [1, 2].sum() == 3 && [2, 1].min() == 1 && [1, 3, 2].max() == 3"
  - "[1, 2, 1].indexOf(1) == 0 && [1, 2, 1].lastIndexOf(1) == 2 && [1].indexOf(2) == -1"
  - "sets.contains([1, 2], [2, 2]) && sets.equivalent([1, 2], [2, 1, 1]) && sets.intersects([self], ['c', 'b'])"
  - "!sets.contains([1], [1, 2]) && !sets.equivalent([1, 2], [1]) && !sets.intersects([1], [2])"
  # Two variables
  - "[5, 6].exists(i, x, i == 1 && x == 6) && {'a': 1, 'b': 1}.existsOne(k, v, k == self && v == 1)"
  - "[5, 6].transformList(i, x, i + x) == [5, 7] && [5, 6].transformList(i, x, i > 0, x) == [6]"
  - "{'a': 1}.transformMap(k, v, v + 1) == {'a': 2} && {'a': 1}.transformMapEntry(k, v, {v: k}) == {1: 'a'}"
  # Quantities
  - "quantity('0.5') == quantity('500m') && quantity('1Gi').isGreaterThan(quantity('1G'))"
  - "quantity('1e3').isLessThan(quantity('1Ki')) && quantity('0.1n') == quantity('1n')"
  - "quantity('1k').add(1).sub(quantity('2')).asInteger() == 999 && sign(quantity('-1m')) == -1"
  - "quantity('1.5k').isInteger() && !quantity('1000m').isInteger() && !quantity('1.5Gi').isInteger()"
  - "quantity('1.5Ki').asApproximateFloat() == 1536.0 && quantity('9Ei') == quantity('10Ei')"
  - "isQuantity('+.5') && isQuantity('1.') && !isQuantity('1K') && !isQuantity('') && !isQuantity('1 Gi')"
  # Addresses
  - "ip('10.0.0.1').family() == 4 && ip('::1').isLoopback() && ip('10.0.0.1').isGlobalUnicast()"
  - "ip('fe80::1').isLinkLocalUnicast() && ip('224.0.0.1').isLinkLocalMulticast() && ip('::').isUnspecified()"
  - "!isIP('01.2.3.4') && !isIP('::ffff:1.2.3.4') && !isIP('fe80::1%eth0') && !ip.isCanonical('2001:DB8::1')"
  - "cidr('10.0.0.0/8').containsIP('10.1.2.3') && !cidr('10.0.0.0/8').containsIP(ip('11.0.0.0'))"
  - "cidr('10.0.0.0/8').containsCIDR('10.1.0.0/16') && !cidr('10.0.0.0/16').containsCIDR(cidr('10.0.0.0/8'))"
  - "string(cidr('10.1.2.3/8').masked()) == '10.0.0.0/8' && string(cidr('fd00::1/64').ip()) == 'fd00::1'"
  - "cidr('::/0').prefixLength() == 0 && !isCIDR('10.0.0.0/33') && !isCIDR('10.0.0.0/08')"
  - "!cidr('::/0').containsIP('1.2.3.4')"
  # URLs
  - "url('HTTPS://u@Example.com:443').getHost() == 'Example.com:443' && url('HTTPS://a').getScheme() == 'https'"
  - "url('https://[::1]:80/').getHostname() == '::1' && url('https://a:80').getPort() == '80'"
  - "url('https://a/b c#d').getEscapedPath() == '/b%20c' && url('https://a').getEscapedPath() == ''"
  - "url('/?a=1&a=%32&b=x+z&c').getQuery() == {'a': ['1', '2'], 'b': ['x z'], 'c': ['']}"
  - "isURL('/a') && isURL('mailto:a') && !isURL('a/b') && !isURL('https://a b') && !isURL('https://a:b')"
  # Versions
  - "semver('1.10.0').isGreaterThan(semver('1.9.0')) && semver('1.0.0-rc.1').compareTo(semver('1.0.0')) == -1"
  - "semver('1.2.3+a') == semver('1.2.3+b') && semver('1.2.3').minor() == 2 && !isSemver('v1.2.3')"
  - "semver('v01.2', true) == semver('1.2.0') && !isSemver('1.2-rc', true)"
  # Formats
  - "!format.dns1123Label().validate('1a').hasValue() && format.dns1035Label().validate('1a').hasValue()"
  - "!format.dns1123SubdomainPrefix().validate('a.b-').hasValue() && format.labelValue().validate('a/b').hasValue()"
  - "!format.named('qualifiedName').value().validate('a.b/C').hasValue() && !format.named('other').hasValue()"
  - "!format.uuid().validate('123e4567-e89b-12d3-a456-426614174000').hasValue()"
  - "format.date().validate('2030-02-30').hasValue() && format.byte().validate('a').hasValue()"

# Each is an error, and so a refusal, whichever way it is compared.
fail:
  - "[1][size(self)] != 0"
  - "{'a': 1}[self] != 0"
  - "9223372036854775807 + size(self) != 0"
  - "int(self) != 0"
  - "self.substring(2) != 'x'"
  - "[size(self)].filter(x, false).min() != 0"
  - "[1][?size(self)].value() != 0"
  - "sign(quantity(self)) != 2"
  - "quantity('1.5').asInteger() != size(self)"
  - "ip(self).family() != 0"
  - "cidr(self).prefixLength() != 0"
  - "url(self).getHost() != 'x'"
  - "semver(self).major() != 0"
  - "[1, 2].transformMapEntry(i, x, {self: x}).size() != 0"
  - "dyn(self) + 1 != 0"
