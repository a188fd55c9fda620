// Plans journeys with immutable collections, case classes, pattern matching and for-comprehensions.
import scala.annotation.tailrec
import scala.collection.immutable.TreeSet

object Timetable {
  case class Leg(from: Int, to: Int, minutes: Int)
  case class Journey(minutes: Int, stop: Int, legs: List[Leg])

  val Stops = 300
  implicit val soonest: Ordering[Journey] = Ordering.by(journey => (journey.minutes, journey.stop))

  @tailrec
  def explore(legs: Map[Int, Vector[Leg]], open: TreeSet[Journey], best: Map[Int, Journey]): Map[Int, Journey] =
    open.headOption match {
      case None => best
      case Some(known) if best.contains(known.stop) => explore(legs, open - known, best)
      case Some(journey @ Journey(minutes, stop, taken)) =>
        val further = for (leg <- legs(stop) if !best.contains(leg.to))
          yield Journey(minutes + leg.minutes, leg.to, leg :: taken)
        explore(legs, further.foldLeft(open - journey)(_ + _), best.updated(stop, journey))
    }

  def run(origins: Int): String = {
    val random = new scala.util.Random(32)
    val legs = (for (from <- 0 until Stops; _ <- 1 to 5)
      yield Leg(from, random.nextInt(Stops), 1 + random.nextInt(40))).toVector.groupBy(_.from)
    val journeys = (0 until origins).flatMap(origin => explore(legs, TreeSet(Journey(0, origin, Nil)), Map()).values)
    val busiest = journeys.flatMap(_.legs).groupBy(_.to).mapValues(_.size).toList.sortBy(_.swap).takeRight(3)
    s"timetable ${journeys.map(_.minutes).sum} ${busiest.mkString(" ")}"
  }
}
