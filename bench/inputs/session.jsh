record Point(int x, int y) {}
int area(Point p) { return p.x() * p.y(); }
System.out.println(IntStream.range(1, 5).mapToObj(i -> new Point(i, i + 1)).map(p -> area(p)).toList());
/exit
